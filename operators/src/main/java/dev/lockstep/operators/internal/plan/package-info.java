/** What a view computes, as a tree of records. Imports the expressions, and no operator. */
@NullMarked
package dev.lockstep.operators.internal.plan;

import org.jspecify.annotations.NullMarked;
