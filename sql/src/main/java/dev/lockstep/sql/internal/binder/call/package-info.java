/** Chooses the function or operator that a call means, once its arguments have their types. */
@NullMarked
package dev.lockstep.sql.internal.binder.call;

import org.jspecify.annotations.NullMarked;
