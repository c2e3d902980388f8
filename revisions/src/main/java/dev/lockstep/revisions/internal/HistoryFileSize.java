package dev.lockstep.revisions.internal;

/** The size of one file of a view's history, and the first version that needs it. */
public record HistoryFileSize(long version, long bytes) {}
