/** Collations as data, so that text is ordered as at the source without asking it. The module {@code expressions} applies them. */
@NullMarked
package dev.lockstep.format.internal.collation;

import org.jspecify.annotations.NullMarked;
