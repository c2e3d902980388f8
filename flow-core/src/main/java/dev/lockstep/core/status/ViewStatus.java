package dev.lockstep.core.status;

import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * How one identity of a view stands.
 *
 * @param name the view's name
 * @param identity changes when the view is rebuilt
 * @param state where the view is in its life
 * @param revisions absent until the view has its first revision, and once it is retired
 * @param pins the revision of each pin, by the pin's name
 * @param failure the error that stopped the view
 * @param repair the repair that the view has yet to publish
 * @param timeZone the zone that the rows depend on, if they depend on one
 * @param collations the collations that the rows depend on
 * @param rebuild the identity that is being built to take the name
 * @param formers the identities that had the name before and still have history, oldest first
 */
public record ViewStatus(
        String name,
        UUID identity,
        ViewState state,
        Optional<Revisions> revisions,
        Map<String, Long> pins,
        Optional<LockstepException> failure,
        Optional<Repair> repair,
        Optional<String> timeZone,
        List<String> collations,
        Optional<ViewStatus> rebuild,
        List<ViewStatus> formers) {
    /**
     * The revisions that can be read.
     *
     * @param oldest the first that retention has left
     * @param newest the last that is published
     * @param rows the number of rows in the newest
     */
    public record Revisions(long oldest, long newest, long rows) {}

    public ViewStatus {
        pins = Collections.unmodifiableMap(new LinkedHashMap<>(pins));
        collations = List.copyOf(collations);
        formers = List.copyOf(formers);
    }
}
