package dev.lockstep.format;

import org.jspecify.annotations.Nullable;

/** A row that is added, removed, or replaced by another of the same key. At least one side is there. */
public record RowChange(@Nullable Row before, @Nullable Row after) {}
