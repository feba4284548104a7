//! Part of the stackbout binary: solo runs, tournaments and ratings.
