flat in float actor;
out float picked;

void main() { picked = abs(actor); }
