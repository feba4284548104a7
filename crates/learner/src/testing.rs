//! Boards and lessons for tests.
