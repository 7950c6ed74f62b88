"""The proving ground: standard manoeuvres, the figures that they give, and reports of them."""
