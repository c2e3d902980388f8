/** Batches of weighted rows, held as primitive columns. Imports only delta-format. */
@NullMarked
package dev.lockstep.expressions.internal.block;

import org.jspecify.annotations.NullMarked;
