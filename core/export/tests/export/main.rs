mod spin;
