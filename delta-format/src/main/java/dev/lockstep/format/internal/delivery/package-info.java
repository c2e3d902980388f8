/** What stands behind the public interfaces: rows as Java values, and revisions that are held until they are verified. */
@NullMarked
package dev.lockstep.format.internal.delivery;

import org.jspecify.annotations.NullMarked;
