//! The stackbout wire protocol: messages, codecs and reliable delivery over UDP.
