//! Accounts, matchmaking and ratings for stackbout.
