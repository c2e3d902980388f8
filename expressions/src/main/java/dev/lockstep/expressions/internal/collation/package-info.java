/** The order and the case of text under a collation, from the C library, ICU or MySQL's weights. It imports only the format. */
@NullMarked
package dev.lockstep.expressions.internal.collation;

import org.jspecify.annotations.NullMarked;
