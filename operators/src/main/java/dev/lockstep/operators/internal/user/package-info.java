/** What a user's stateful operator reads and writes: the public transaction, and the state beneath it. */
@NullMarked
package dev.lockstep.operators.internal.user;

import org.jspecify.annotations.NullMarked;
