package dev.lockstep.revisions.internal;

/** A file of history: its size, and the first version that needs it. */
public record HistoryFileSize(long version, long bytes) {}
