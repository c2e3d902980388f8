package dev.lockstep.core.internal.control;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.KeySpans;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.Stream;

/** A command for a store, as it crosses the socket. */
public record Request(Verb verb, List<String> words) {
    /** The socket carries these names. */
    enum Verb {
        ACTIVATE,
        PAUSE,
        RESUME,
        REBUILD,
        REBUILD_ALL,
        RETIRE,
        PIN,
        UNPIN,
        POSITION,
        HOLD,
        CATCH_UP,
        FREEZE,
        SNAPSHOT,
        KEEP,
        PAGE,
        HEALTH,
        PING
    }

    /** Answers with the store's position, or with nothing before its first snapshot. */
    static final Request POSITION = of(Verb.POSITION);

    /** Keeps the tables readable from now on, for the session. Answers with the newest version. */
    static final Request HOLD = of(Verb.HOLD);
    /** Reads the source, unless an engine is doing so. Answers with the store's position. */
    static final Request CATCH_UP = of(Verb.CATCH_UP);
    /** Answers with the name, in the scratch folder, of a still copy that lasts for the session. */
    static final Request FREEZE = of(Verb.FREEZE);

    /** Answers with a {@link Health}, packed. It does not wait for the engine. */
    static final Request HEALTH = of(Verb.HEALTH);

    static final Request PING = of(Verb.PING);

    /** Takes a snapshot that lasts for the session. Answers with its version and its catalog, packed. */
    static final Request SNAPSHOT = of(Verb.SNAPSHOT);

    /** Answers with the version from which the session's snapshot now keeps the tables. */
    static Request keep(long version) {
        return of(Verb.KEEP, version);
    }

    /** Answers with a page from the session's snapshot, packed. */
    static Request page(int table, long version, KeySpans keys) {
        return of(Verb.PAGE, table, version, pack(keys.write(new ByteSink())));
    }

    /** Bytes as a word or an answer. */
    static String pack(ByteSink bytes) {
        return Base64.getEncoder().encodeToString(bytes.take());
    }

    static ByteSource unpack(String word) {
        return new ByteSource(Base64.getDecoder().decode(word));
    }

    /** Whether it takes one turn of the engine's, and so has no notices to wait for. */
    boolean isBrief() {
        return verb == Verb.SNAPSHOT || verb == Verb.KEEP || verb == Verb.PAGE || verb == Verb.HEALTH;
    }

    private static Request of(Verb verb, Object... words) {
        return new Request(verb, Stream.of(words).map(Object::toString).toList());
    }

    public static Request activate(String flow, String fileName, boolean replaces) {
        return of(Verb.ACTIVATE, flow, fileName, replaces);
    }

    public static Request pause(String view) {
        return of(Verb.PAUSE, view);
    }

    public static Request resume(String view) {
        return of(Verb.RESUME, view);
    }

    public static Request rebuild(String view, boolean fromSource) {
        return of(Verb.REBUILD, view, fromSource);
    }

    public static Request rebuildAll(boolean fromSource) {
        return of(Verb.REBUILD_ALL, fromSource);
    }

    public static Request retire(String view) {
        return of(Verb.RETIRE, view);
    }

    public static Request pin(String view, String pin, OptionalLong revision, Optional<UUID> identity) {
        return of(
                Verb.PIN,
                view,
                pin,
                revision.isPresent() ? revision.getAsLong() : "",
                identity.map(UUID::toString).orElse(""));
    }

    public static Request unpin(String view, String pin) {
        return of(Verb.UNPIN, view, pin);
    }

    String word(int index) {
        return words.get(index);
    }

    boolean flag(int index) {
        return Boolean.parseBoolean(word(index));
    }

    /** An empty word stands for a value that is not given. */
    Optional<String> optionalWord(int index) {
        return Optional.of(word(index)).filter(word -> !word.isEmpty());
    }

    OptionalLong number(int index) {
        return optionalWord(index).stream().mapToLong(Long::parseLong).findAny();
    }
}
