/** Runs a user's stateful operator: the public transaction, and the state beneath it. */
@NullMarked
package dev.lockstep.operators.internal.user;

import org.jspecify.annotations.NullMarked;
