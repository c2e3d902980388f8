package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.collation.Collation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a query's rows depend on besides its inputs.
 *
 * @param timeZone present if the rows depend on the zone, even where that is UTC
 * @param collations the names, for people, of the collations that the rows depend on
 * @param signature differs between two plans of one statement exactly if their rows can differ. It covers the zone and
 *     each collation with its versions, at the source and on this machine, and is empty for UTC and code points.
 * @param columns the collations of the result's columns, for the queries that read it
 */
public record LocaleUse(
        Optional<String> timeZone, List<String> collations, String signature, Map<String, Collation> columns) {
    public static final LocaleUse NONE = new LocaleUse(Optional.empty(), List.of(), "", Map.of());
}
