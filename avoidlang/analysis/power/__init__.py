"""How many subjects each claim and each effect needs."""
