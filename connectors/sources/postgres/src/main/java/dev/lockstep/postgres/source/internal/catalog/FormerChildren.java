package dev.lockstep.postgres.source.internal.catalog;

import java.util.Map;

/**
 * The dead rows of {@code pg_inherits} that have been accounted for. A table that came and went leaves one that is not among
 * them. They are known one by one, because the server clears old ones away at any time, which would offset a count.
 *
 * @param stamps see {@link DeadCatalogRows#formerChildrenOf}
 * @param losses how often others have turned up. A repair that began before the last time may end too early.
 */
public record FormerChildren(Map<Long, Long> stamps, long losses) {
    static final FormerChildren NONE = new FormerChildren(Map.of(), 0);
}
