/** A group's running totals, each of which can take a value back exactly. Imports the plan, blocks and state. */
@NullMarked
package dev.lockstep.operators.internal.aggregate;

import org.jspecify.annotations.NullMarked;
