/** Copies tables at a known position of the log: at the first run, beside the stream, and for a comparison. */
@NullMarked
package dev.lockstep.postgres.source.internal.snapshot;

import org.jspecify.annotations.NullMarked;
