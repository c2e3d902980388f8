package dev.lockstep.expressions.internal.regex;

import dev.lockstep.expressions.internal.collation.TextCase;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A compiled pattern. Any thread may use it. */
public final class Regex {
    private static final int MAX_LENGTH = 20_000;
    private static final int MAX_AUTOMATA = 64;
    private static final int OVERHEAD = 100;
    private static final int MAX_CACHED_SIZE = 1_000_000;
    private static final Map<List<Object>, Regex> CACHE = new ConcurrentHashMap<>();

    /** The characters and states that were compiled since the cache was last emptied. */
    private static final AtomicLong CACHED_SIZE = new AtomicLong();

    private record Reading(PatternNode part, boolean forward) {}

    private final PatternNode root;
    private final int groups;
    private final boolean shortest;
    private final Automaton forward;
    private final Automaton backward;
    private final Map<Reading, Automaton> automata = new ConcurrentHashMap<>();

    private Regex(RegexParser parser) {
        root = parser.pattern();
        groups = parser.groups();
        shortest = root.greed() == PatternNode.Greed.SHORTEST;
        forward = counted(new Automaton(root, true));
        backward = counted(new Automaton(root, false));
    }

    /** Compiles a pattern under PostgreSQL's option letters, or fails with VALUE_INVALID. */
    public static Regex of(String pattern, String options, TextCase casing) {
        if (pattern.length() + options.length() > MAX_LENGTH) {
            throw invalid("it is too complex");
        } else if (CACHED_SIZE.get() > MAX_CACHED_SIZE) {
            CACHED_SIZE.set(0);
            CACHE.clear();
        }
        return CACHE.computeIfAbsent(List.of(pattern, options, casing), key -> {
            CACHED_SIZE.addAndGet(OVERHEAD + pattern.length() + options.length());
            return new Regex(new RegexParser(pattern, options, casing.letters()));
        });
    }

    /** The number of capturing parentheses. */
    public int groups() {
        return groups;
    }

    public boolean occursIn(String text) {
        return !backward.everywhere(new SearchText(text)).isEmpty();
    }

    /** The matches that do not overlap, from a character's index on. Each is found only when it is asked for. */
    public Stream<Match> matches(String text, int from) {
        SearchText subject = new SearchText(text);
        BitSet starts = backward.everywhere(subject);
        return Stream.iterate(
                        first(subject, starts, from),
                        Optional::isPresent,
                        last -> last.flatMap(match -> first(subject, starts, Math.max(match.end(), match.start() + 1))))
                .map(Optional::orElseThrow);
    }

    /** The pieces between matches. An empty match counts neither at an end of the text nor right after another. */
    public List<String> split(String text) {
        SearchText subject = new SearchText(text);
        List<String> pieces = new ArrayList<>();
        int from = 0;
        for (Match match : matches(text, 0).toList()) {
            if (match.start() < subject.length() && match.end() > from) {
                pieces.add(subject.slice(from, match.start()));
                from = match.end();
            }
        }
        pieces.add(subject.slice(from, subject.length()));
        return pieces;
    }

    private Optional<Match> first(SearchText text, BitSet starts, int from) {
        int start = starts.nextSetBit(from);
        if (start < 0) {
            return Optional.empty();
        }
        BitSet lengths = forward.lengths(text, start, text.length());
        return Optional.of(
                new Match(this, text, start, start + (shortest ? lengths.nextSetBit(0) : lengths.length() - 1)));
    }

    PatternNode root() {
        return root;
    }

    Automaton automaton(PatternNode part, boolean forwards) {
        if (automata.size() > MAX_AUTOMATA) {
            automata.clear();
        }
        return automata.computeIfAbsent(new Reading(part, forwards), key -> counted(new Automaton(part, forwards)));
    }

    private static Automaton counted(Automaton automaton) {
        CACHED_SIZE.addAndGet(automaton.size());
        return automaton;
    }

    static LockstepException invalid(String reason) {
        return ErrorCode.VALUE_INVALID.error("invalid regular expression: " + reason);
    }

    static LockstepException unsupported(String construct) {
        return ErrorCode.VALUE_INVALID.error(construct + " is not supported in a regular expression");
    }
}
