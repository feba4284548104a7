//! Join a stackbout server, as a bot or as a person.
