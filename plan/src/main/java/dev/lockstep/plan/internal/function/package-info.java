/**
 * Users' Java functions as plans and stores know them. A declaration is plain data, which a store records and which is
 * enough to plan a view. The code is needed only to run the plan.
 */
@NullMarked
package dev.lockstep.plan.internal.function;

import org.jspecify.annotations.NullMarked;
