package dev.lockstep.postgres.source.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a name in a view's SQL has come to stand for: whichever column, table or schema has it now, or else the one that had it
 * last, under that one's later names. The {@link NameHistory} has no order, so a name is known to have passed to another only if the
 * holder had it at the last look, or if the other has it now. Any other shared name leaves the trail {@link #UNTRACEABLE}.
 *
 * @param holder the attnum or the OID of what it stands for, which may have been dropped
 * @param names those that it has gone by, oldest first
 * @param earlierNames the holder's other names that the history already showed at the last look
 * @param bystanders the others that the history then showed with one of the names, each with the name that it had, or an empty one
 */
record NameTrail(long holder, List<String> names, Set<String> earlierNames, Map<Long, String> bystanders) {
    /** In place of a holder that lies in another scope. */
    static final long NOBODY = 0;

    /** In place of a holder that is one of several. Only a present name mends that. */
    static final long UNTRACEABLE = -1;

    NameTrail(long holder, List<String> names) {
        this(holder, names, Set.of(), Map.of());
    }

    String lastName() {
        return names.get(names.size() - 1);
    }

    boolean hasSameHolderAndNames(NameTrail other) {
        return holder == other.holder && names.equals(other.names);
    }

    NameTrail withNames(List<String> others) {
        return new NameTrail(holder, others, earlierNames, bystanders);
    }

    /** The trail up to a holder's present name. What was noted stays, if that is its own holder. */
    NameTrail endingAt(long present, String name) {
        List<String> all = Stream.concat(names.stream().takeWhile(earlier -> !earlier.equals(name)), Stream.of(name))
                .toList();
        return present == holder ? withNames(all) : new NameTrail(present, all);
    }

    /** The notes are the earlier names and the bystanders. */
    NameTrail withoutNotes() {
        return new NameTrail(holder, names);
    }

    /** Follows the DDL since the last look. An earlier name wins over a later one. The result is yet to be {@link #noting noted}. */
    NameTrail advance(NameScope scope) {
        for (String name : names) {
            Optional<Long> heir = scope.holderOf(name).or(() -> takerOf(name, scope));
            if (heir.isPresent()) {
                return leadingTo(heir.get(), names.subList(0, names.indexOf(name) + 1), scope);
            }
        }
        return leadingTo(takerOfUnseenName(scope).orElse(holder), names, scope);
    }

    private NameTrail leadingTo(long heir, List<String> earlier, NameScope scope) {
        List<String> all = Stream.concat(earlier.stream(), scope.nameOf(heir).stream())
                .distinct()
                .toList();
        return heir == holder ? withNames(all) : new NameTrail(heir, all);
    }

    /** The one that took a name which the holder had given up, and has been renamed in turn. */
    private Optional<Long> takerOf(String name, NameScope scope) {
        if (holder == UNTRACEABLE) {
            return Optional.empty();
        }
        Set<Long> takers = new TreeSet<>(scope.history().holdersOf(name));
        takers.remove(holder);
        // One that was noted without a name and exists now was just being created.
        List<Long> known = takers.stream()
                .filter(other ->
                        bystanders.containsKey(other) && !("".equals(bystanders.get(other)) && scope.exists(other)))
                .toList();
        // A bystander that has been renamed may have had the name a second time.
        boolean mayHaveReturned = name.equals(lastName())
                && known.stream()
                        .anyMatch(other -> scope.nameOf(other)
                                .filter(now -> !now.equals(bystanders.get(other)))
                                .isPresent());
        known.forEach(takers::remove);
        takers.removeIf(taker -> isAboutToTake(taker, name, scope));
        List<Long> heirs = takers.stream().filter(scope::exists).toList();
        boolean mayHavePassedOn =
                takers.stream().anyMatch(taker -> !takers.containsAll(othersWith(unseenNamesOf(taker, scope), scope)));
        return mayHaveReturned || mayHavePassedOn || heirs.size() > 1
                ? Optional.of(UNTRACEABLE)
                : heirs.stream().findAny().map(heir -> unlessChanging(heir, scope));
    }

    /** The one that now has a name which the holder took and gave up since the last look. */
    private Optional<Long> takerOfUnseenName(NameScope scope) {
        Set<String> unseen = holder == NOBODY || holder == UNTRACEABLE ? Set.of() : unseenNamesOf(holder, scope);
        List<Long> heirs =
                unseen.stream().flatMap(name -> scope.holderOf(name).stream()).toList();
        if (heirs.size() == 1) {
            return Optional.of(unlessChanging(heirs.get(0), scope));
        }
        return othersWith(unseen, scope).isEmpty() ? Optional.empty() : Optional.of(UNTRACEABLE);
    }

    /** Whether another has a name that the holder has given up only in a transaction that is still under way. */
    private boolean isAboutToTake(long other, String name, NameScope scope) {
        return holder > NOBODY
                && !bystanders.containsKey(other)
                && !scope.nameOf(holder).equals(Optional.of(name))
                && scope.history().isChanging(other)
                && scope.history().isOlder(other, holder);
    }

    /** The history also has the names of a transaction that the snapshot does not see, and that may yet be rolled back. */
    private static long unlessChanging(long heir, NameScope scope) {
        return scope.history().isChanging(heir) ? UNTRACEABLE : heir;
    }

    private Set<String> unseenNamesOf(long number, NameScope scope) {
        Set<String> unseen = new TreeSet<>(scope.history().namesOf(number));
        names.forEach(unseen::remove);
        unseen.removeAll(earlierNames);
        scope.nameOf(number).ifPresent(unseen::remove);
        return unseen;
    }

    /** All but the holder that have had one of some names, and still exist. */
    private Set<Long> othersWith(Set<String> shared, NameScope scope) {
        return shared.stream()
                .flatMap(name -> scope.history().holdersOf(name).stream())
                .filter(other -> other != holder && scope.exists(other))
                .collect(Collectors.toSet());
    }

    /** With what the history shows now, so that the next look does not take that for news. */
    NameTrail noting(NameScope scope) {
        Map<Long, String> others = new TreeMap<>();
        names.stream()
                .flatMap(name -> scope.history().holdersOf(name).stream()
                        .filter(other -> other != holder && !isAboutToTake(other, name, scope)))
                .forEach(other -> others.put(other, scope.nameOf(other).orElse("")));
        Set<String> earlier = new HashSet<>(holder > NOBODY ? scope.history().namesOf(holder) : Set.of());
        names.forEach(earlier::remove);
        return new NameTrail(holder, names, earlier, others);
    }

    /** As in {@code 3:cents:amount:=new_cents:2=old_cents}: the holder, the names, the earlier names and the bystanders. */
    String text() {
        StringJoiner text = new StringJoiner(":").add(Long.toString(holder));
        names.forEach(name -> text.add(URLEncoder.encode(name, UTF_8)));
        new TreeSet<>(earlierNames).forEach(name -> text.add("=" + URLEncoder.encode(name, UTF_8)));
        new TreeMap<>(bystanders).forEach((other, name) -> text.add(other + "=" + URLEncoder.encode(name, UTF_8)));
        return text.toString();
    }

    static NameTrail parse(String text) {
        List<String> parts = List.of(text.split(":", -1));
        NameTrail trail =
                new NameTrail(Long.parseLong(parts.get(0)), new ArrayList<>(), new HashSet<>(), new TreeMap<>());
        for (String part : parts.subList(1, parts.size())) {
            int sign = part.indexOf('=');
            String name = URLDecoder.decode(part.substring(sign + 1), UTF_8);
            if (sign < 0) {
                trail.names.add(name);
            } else if (sign == 0) {
                trail.earlierNames.add(name);
            } else {
                trail.bystanders.put(Long.parseLong(part.substring(0, sign)), name);
            }
        }
        return trail;
    }
}
