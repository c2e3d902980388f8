/** Batches of weighted rows, held as primitive columns. Imports only delta-format. */
@NullMarked
package dev.lockstep.operators.internal.block;

import org.jspecify.annotations.NullMarked;
