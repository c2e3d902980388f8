/**
 * An ordered key-value store: a memtable over immutable sorted runs, with checkpoints, and an overlay of pending writes.
 * Imports delta-format, and {@code pages} for the files of runs.
 */
@NullMarked
package dev.lockstep.transaction.internal.kv;

import org.jspecify.annotations.NullMarked;
