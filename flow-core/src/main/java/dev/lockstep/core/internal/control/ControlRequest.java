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
public record ControlRequest(Verb verb, List<String> words) {
    /** The names of the constants cross the socket, so they are part of the protocol. */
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
        STATUS,
        PING
    }

    /** Answers with the store's position, or with nothing before its first snapshot. */
    static final ControlRequest POSITION = of(Verb.POSITION);

    /** Keeps the tables readable from now on, until the control closes. Answers with the newest version. */
    static final ControlRequest HOLD = of(Verb.HOLD);
    /** Reads the source, unless an engine is doing so. Answers with the store's position. */
    static final ControlRequest CATCH_UP = of(Verb.CATCH_UP);
    /** Answers with the name, in the scratch folder, of a frozen copy that lasts until the control closes. */
    static final ControlRequest FREEZE = of(Verb.FREEZE);

    /** Answers with the engine's health, packed by {@link AnswerCodec}. It does not wait for the engine. */
    static final ControlRequest STATUS = of(Verb.STATUS);

    static final ControlRequest PING = of(Verb.PING);

    /** Takes a snapshot that lasts until the control closes. Answers with its version and its catalog, packed. */
    static final ControlRequest SNAPSHOT = of(Verb.SNAPSHOT);

    /** Answers with the version from which the control's snapshot now keeps the tables. */
    static ControlRequest keep(long version) {
        return of(Verb.KEEP, version);
    }

    /** Answers with a page from the control's snapshot, packed. */
    static ControlRequest page(int table, long version, KeySpans keys) {
        return of(Verb.PAGE, table, version, pack(keys.write(new ByteSink())));
    }

    /** Encodes bytes as text, since words and answers are strings. */
    static String pack(ByteSink bytes) {
        return Base64.getEncoder().encodeToString(bytes.take());
    }

    static ByteSource unpack(String word) {
        return new ByteSource(Base64.getDecoder().decode(word));
    }

    /** Whether it holds the engine's lock at most once and briefly, so that no notices need be passed on meanwhile. */
    boolean isBrief() {
        return verb == Verb.SNAPSHOT || verb == Verb.KEEP || verb == Verb.PAGE || verb == Verb.STATUS;
    }

    /** Whether a stopped store may need its source for it. */
    public boolean mayCopyTables() {
        return verb == Verb.ACTIVATE || (verb == Verb.REBUILD && flag(1)) || (verb == Verb.REBUILD_ALL && flag(0));
    }

    /** Whether it makes a store where there is none. */
    public boolean createsStore() {
        return verb == Verb.ACTIVATE;
    }

    private static ControlRequest of(Verb verb, Object... words) {
        return new ControlRequest(verb, Stream.of(words).map(Object::toString).toList());
    }

    public static ControlRequest activate(String flow, String fileName, boolean replaces) {
        return of(Verb.ACTIVATE, flow, fileName, replaces);
    }

    public static ControlRequest pause(String view) {
        return of(Verb.PAUSE, view);
    }

    public static ControlRequest resume(String view) {
        return of(Verb.RESUME, view);
    }

    public static ControlRequest rebuild(String view, boolean fromSource) {
        return of(Verb.REBUILD, view, fromSource);
    }

    public static ControlRequest rebuildAll(boolean fromSource) {
        return of(Verb.REBUILD_ALL, fromSource);
    }

    public static ControlRequest retire(String view) {
        return of(Verb.RETIRE, view);
    }

    public static ControlRequest pin(String view, String pin, OptionalLong revision, Optional<UUID> identity) {
        return of(
                Verb.PIN,
                view,
                pin,
                revision.isPresent() ? revision.getAsLong() : "",
                identity.map(UUID::toString).orElse(""));
    }

    public static ControlRequest unpin(String view, String pin) {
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
