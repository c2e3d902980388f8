/** The engine's side of the source SPI. It resolves a source's changes against the stored rows, and gives whole transactions
 * to the pipeline. */
@NullMarked
package dev.lockstep.core.internal.ingest;

import org.jspecify.annotations.NullMarked;
