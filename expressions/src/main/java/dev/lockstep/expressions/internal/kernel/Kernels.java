package dev.lockstep.expressions.internal.kernel;

import java.util.Optional;

/** The loops under every comparison and filter. A boolean is 0 or 1. */
public interface Kernels {
    /** The implementation that is faster on this JVM. Vector masks lose to plain loops on JDK 17 and win on 25. */
    Kernels FASTEST = Runtime.version().feature() >= 25 ? vector().orElseGet(Kernels::portable) : portable();

    void compare(Comparison comparison, long[] left, long[] right, int size, long[] truths);

    /** Writes the indexes of the true rows in ascending order, and gives their count. */
    int select(long[] truths, int size, int[] selected);

    static Kernels portable() {
        return new PortableKernels();
    }

    /** Present if the JVM was started with {@code --add-modules jdk.incubator.vector}. */
    static Optional<Kernels> vector() {
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            return Optional.empty();
        }
        try {
            // By name, because the class cannot even be loaded without that module.
            Class<?> twin = Class.forName(Kernels.class.getPackageName() + ".VectorKernels");
            return Optional.of(
                    twin.asSubclass(Kernels.class).getDeclaredConstructor().newInstance());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the vector kernels are missing from this build", e);
        }
    }
}
