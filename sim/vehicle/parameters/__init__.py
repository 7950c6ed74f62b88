"""What makes one vehicle what it is. No kernels."""
