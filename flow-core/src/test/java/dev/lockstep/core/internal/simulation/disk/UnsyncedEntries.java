package dev.lockstep.core.internal.simulation.disk;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The changes to entries that are not durable yet, oldest first. One list serves all folders, since a rename belongs to
 * two. Any subset can become durable, but each change takes along the earlier ones that it builds on.
 */
final class UnsyncedEntries {
    private List<Step> steps = new ArrayList<>();

    /**
     * One atomic change: {@code node} leaves one entry, or comes to one, or both.
     *
     * @param removed what lost its name by it
     */
    private record Step(
            Node node,
            @Nullable Entry from,
            @Nullable Entry to,
            @Nullable Node removed) {
        FolderNode folder() {
            return requireNonNull(to == null ? from : to).folder();
        }

        boolean touches(@Nullable Node folder) {
            return folder().equals(folder) || (from != null && from.folder().equals(folder));
        }

        boolean reparentsFolder() {
            return node instanceof FolderNode && from != null && !from.folder().equals(folder());
        }

        void apply(BiConsumer<Entry, @Nullable Node> setter) {
            if (from != null) {
                setter.accept(from, null);
            }
            if (to != null) {
                setter.accept(to, node);
            }
        }
    }

    /** What the steps chosen so far need of earlier ones. */
    private static final class Needs {
        /** Or a new file could take a name that the old one has not left. */
        private final Set<Entry> entries = new HashSet<>();
        /** Or a removed folder could take with it a file that was moved out. */
        private final List<FolderNode> emptiedFolders = new ArrayList<>();
        /** Or two folders could end up in each other. */
        private boolean ancestry;

        void addThoseOf(Step step) {
            step.apply((entry, node) -> entries.add(entry));
            if (step.removed() instanceof FolderNode folder) {
                emptiedFolders.add(folder);
            }
            ancestry |= step.reparentsFolder();
        }

        boolean include(Step step) {
            return entries.contains(step.from())
                    || entries.contains(step.to())
                    || emptiedFolders.stream().anyMatch(step::touches)
                    || (ancestry && step.reparentsFolder());
        }
    }

    /** Shows a change at once. A creation or a link comes from no entry, and a deletion goes to none. */
    void move(Node node, @Nullable Entry from, @Nullable Entry to) {
        Step step = new Step(node, from, to, to == null ? node : to.node());
        step.apply(Entry::set);
        steps.add(step);
    }

    void sync(FolderNode folder) {
        settle(step -> step.touches(folder));
    }

    /** Settles some changes and forgets the rest, which the folders still show until they are reverted. */
    void cutPower(Random random) {
        Map<FolderNode, Luck> lucks = new HashMap<>();
        settle(step -> lucks.computeIfAbsent(step.folder(), folder -> Luck.draw(random))
                .spares());
        steps.clear();
    }

    private void settle(Predicate<Step> chosen) {
        Needs needs = new Needs();
        Deque<Step> settled = new ArrayDeque<>();
        Deque<Step> left = new ArrayDeque<>();
        for (int i = steps.size() - 1; i >= 0; i--) {
            Step step = steps.get(i);
            if (needs.include(step) || chosen.test(step)) {
                needs.addThoseOf(step);
                settled.addFirst(step);
            } else {
                left.addFirst(step);
            }
        }
        settled.forEach(step -> step.apply(Entry::setDurably));
        steps = new ArrayList<>(left);
    }
}
