//! Picture and video files.
