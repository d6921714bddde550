"""How an action is drawn, given the actions' drives. Nothing here changes what a subject has learned."""
