/** Changes, their pairing and order, and the manifests and digests that seal a revision. Imports files and rows. */
@NullMarked
package dev.lockstep.format.internal.delta;

import org.jspecify.annotations.NullMarked;
