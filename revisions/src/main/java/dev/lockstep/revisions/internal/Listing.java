package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * A view as the store's directory shows it to readers.
 *
 * @param rebuilt whether another identity had the name before
 * @param pausedAt the last version that it may publish until it is resumed
 * @param oldest the oldest revision that retention has left
 * @param pins the revisions that retention must leave, by name
 */
public record Listing(
        ViewDescriptor view, Role role, boolean rebuilt, OptionalLong pausedAt, long oldest, Map<String, Long> pins) {
    /** What a view has to do with its name. Stores keep these names. */
    public enum Role {
        HOLDER,
        /** It is being built beside the holder, and takes the name once it has caught up. */
        SUCCESSOR,
        /** Only the name is left. */
        RETIRED
    }

    public Listing {
        pins = Collections.unmodifiableMap(new TreeMap<>(pins));
    }

    public static Listing of(ViewDescriptor view) {
        return new Listing(view, Role.HOLDER, false, OptionalLong.empty(), 0, Map.of());
    }

    public Listing as(Role newRole) {
        return new Listing(view, newRole, rebuilt, pausedAt, oldest, pins);
    }

    public Listing asRebuilt() {
        return new Listing(view, role, true, pausedAt, oldest, pins);
    }

    public Listing withBasis(long basis) {
        ViewDescriptor based = new ViewDescriptor(view.name(), view.identity(), view.schema(), basis);
        return new Listing(based, role, rebuilt, pausedAt, oldest, pins);
    }

    public Listing withPause(OptionalLong version) {
        return new Listing(view, role, rebuilt, version, oldest, pins);
    }

    public Listing withOldest(long revision) {
        return new Listing(view, role, rebuilt, pausedAt, revision, pins);
    }

    public Listing withPins(Map<String, Long> newPins) {
        return new Listing(view, role, rebuilt, pausedAt, oldest, newPins);
    }

    /** A successor's pause begins only when it takes the name. */
    public boolean isPaused() {
        return role == Role.HOLDER && pausedAt.isPresent();
    }

    public void write(ByteSink out) {
        view.write(out);
        out.putString(role.name())
                .putByte(rebuilt ? 1 : 0)
                .putSigned(pausedAt.orElse(-1))
                .putUnsigned(oldest);
        out.putList(pins.entrySet(), pin -> out.putString(pin.getKey()).putUnsigned(pin.getValue()));
    }

    public static Listing read(ByteSource in) {
        return new Listing(
                ViewDescriptor.read(in),
                Role.valueOf(in.getString()),
                in.getByte() == 1,
                LongStream.of(in.getSigned()).filter(version -> version >= 0).findAny(),
                in.getUnsigned(),
                in.getMap(in::getString, in::getUnsigned));
    }
}
