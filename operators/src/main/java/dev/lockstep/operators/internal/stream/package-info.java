/**
 * What flows between operators: batches of weighted rows, the cursor that reads them, and errors as weighted rows.
 */
@NullMarked
package dev.lockstep.operators.internal.stream;

import org.jspecify.annotations.NullMarked;
