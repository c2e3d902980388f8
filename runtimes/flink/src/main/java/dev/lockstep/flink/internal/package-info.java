/**
 * Runs a flow as a Flink job. It may import any module but the command line, and none imports it.
 *
 * <pre>
 * assemble (1) ─▶ decode ─▶ tables ─▶ layer 1 ─▶ … ─▶ layer n ─▶ publish (1)
 * </pre>
 *
 * <p>The stream is cut into <em>runs</em>, each of many small transactions or a part of a large one. Rows travel in
 * parcels, and every subtask ends each run with a {@link dev.lockstep.flink.internal.exchange.EndOfRun} to all subtasks after it. A
 * subtask takes a run through its operators once all those before it have reported. A run leaves the source as one record, so an
 * aligned checkpoint always falls between two runs, when no row is under way.
 */
@NullMarked
package dev.lockstep.flink.internal;

import org.jspecify.annotations.NullMarked;
