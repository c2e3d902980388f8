package dev.lockstep.benchmarks.workload;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row's insert (no before), update or delete (no after). Both images are whole rows. */
public record Change(
        String table,
        @Nullable Map<String, Object> before,
        @Nullable Map<String, Object> after) {}
