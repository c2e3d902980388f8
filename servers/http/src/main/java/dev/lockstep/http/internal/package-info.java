/**
 * The HTTP server of a run, which only reads. No request takes the engine's turn or holds anything that the engine waits
 * for: rows and deltas come from the revision files, and figures from the {@code Monitor}'s last sample. It imports the
 * engine, the revision files and the access rules.
 */
@NullMarked
package dev.lockstep.http.internal;

import org.jspecify.annotations.NullMarked;
