/**
 * What a view computes, as a tree of records, and the stored encoding of that tree. This module may import delta-
 * format, spi and expressions. It knows no operator and no storage.
 */
@NullMarked
package dev.lockstep.plan.internal;

import org.jspecify.annotations.NullMarked;
