"""Games outside a tournament: at this keyboard, at somebody's server, or as the host of one."""
