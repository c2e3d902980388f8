package dev.lockstep.expressions.internal.collation;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A locale of this machine's C library. It stays loaded, and any thread may use it. */
final class LibcLocale {
    private final Pointer handle;

    /** The C functions are in a class of their own, so that JNA binds the library only when a locale is opened. */
    private static final class C {
        static final NativeLibrary LIBRARY = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);

        /** LC_COLLATE_MASK and LC_CTYPE_MASK. */
        static final int CATEGORIES = Platform.isLinux() ? 0b1001 : 0b11;

        static {
            Native.register(C.class, LIBRARY);
        }

        static native @Nullable Pointer newlocale(int categories, String name, @Nullable Pointer base);

        static native long strxfrm_l(byte[] key, byte[] text, long room, Pointer locale);

        static native int strcoll_l(byte[] left, byte[] right, Pointer locale);

        static native int towupper_l(int character, Pointer locale);

        static native int towlower_l(int character, Pointer locale);

        static native long wctype_l(String name, Pointer locale);

        static native int iswctype_l(int character, long kind, Pointer locale);
    }

    private LibcLocale(Pointer handle) {
        this.handle = handle;
    }

    /** Whether a locale sorts by code point, with or without a name of an encoding. */
    static boolean isC(String name) {
        return name.matches("(C|POSIX)(\\..*)?");
    }

    /** Text is in UTF-8 here, whatever the source's encoding. */
    static String inUtf8(String name) {
        return name.replaceFirst("^([^.@]*)(?:\\.[^@]*)?(?:@euro$)?", "$1.UTF-8");
    }

    /** Nothing if the locale is not installed, or the system has no such library. */
    static Optional<LibcLocale> open(String name) {
        try {
            // The library would take a name with a slash for a path.
            return Optional.ofNullable(name.contains("/") ? null : C.newlocale(C.CATEGORIES, inUtf8(name), null))
                    .map(LibcLocale::new);
        } catch (LinkageError noLibrary) {
            return Optional.empty();
        }
    }

    /** The C library's version. Call it only after a locale has been opened. */
    static String version() {
        try {
            return C.LIBRARY.getFunction("gnu_get_libc_version").invokeString(new Object[0], false);
        } catch (UnsatisfiedLinkError notGlibc) {
            return System.getProperty("os.name");
        }
    }

    /** {@code strxfrm}. */
    byte[] transform(byte[] text) {
        byte[] terminated = terminated(text);
        byte[] key = new byte[10 * text.length + 16];
        int length = Math.toIntExact(C.strxfrm_l(key, terminated, key.length, handle));
        if (length >= key.length) {
            key = new byte[length + 1];
            length = Math.toIntExact(C.strxfrm_l(key, terminated, key.length, handle));
        }
        return Arrays.copyOf(key, length);
    }

    /** {@code strcoll}. */
    int compare(byte[] left, byte[] right) {
        return C.strcoll_l(terminated(left), terminated(right), handle);
    }

    int upper(int character) {
        return C.towupper_l(character, handle);
    }

    int lower(int character) {
        return C.towlower_l(character, handle);
    }

    boolean is(String characterClass, int character) {
        return C.iswctype_l(character, C.wctype_l(characterClass, handle), handle) != 0;
    }

    private static byte[] terminated(byte[] text) {
        return Arrays.copyOf(text, text.length + 1);
    }
}
