/** The encodings that several operators use for their state. */
@NullMarked
package dev.lockstep.operators.internal.state;

import org.jspecify.annotations.NullMarked;
