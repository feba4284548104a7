//! The site, HTTP API and WebSocket of stackbout.
