/** Cuts plans into stages that many workers can run, each on its share of the keys. It knows no particular cluster. */
@NullMarked
package dev.lockstep.plan.internal.stage;

import org.jspecify.annotations.NullMarked;
