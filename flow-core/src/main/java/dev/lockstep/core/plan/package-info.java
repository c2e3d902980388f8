/**
 * Views built from Java values in place of SQL text. The compiler checks that what is compared has one type, and activation
 * checks the rest. A plan is stored as the SQL that it stands for, and means exactly that. Imports only delta-format.
 */
@NullMarked
package dev.lockstep.core.plan;

import org.jspecify.annotations.NullMarked;
