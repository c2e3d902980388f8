/** What a view computes, as a tree of records. Imports the expressions, and no operator. */
@NullMarked
package dev.lockstep.plan.internal;

import org.jspecify.annotations.NullMarked;
