//! Part of the stackbout binary: imitation learning and model files.
