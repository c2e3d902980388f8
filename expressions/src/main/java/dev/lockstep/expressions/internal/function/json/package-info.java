/** The functions and operators of json and jsonb. */
@NullMarked
package dev.lockstep.expressions.internal.function.json;

import org.jspecify.annotations.NullMarked;
