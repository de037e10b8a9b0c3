"""What the VM knows of the class library, and how that differs between its releases."""

from __future__ import annotations

# Instances of these classes get one more slot, `vm_peer`, for the VM's own record. It starts as None.
CLASSES_WITH_PEER = frozenset(
    (
        "java/lang/Class",  # JavaClass
        "java/lang/ClassLoader",  # Loader
        "java/lang/Module",  # Module
        "java/lang/Thread",  # JavaThread
        "java/lang/StackFrameInfo",
        "java/lang/ClassFrameInfo",
        "java/lang/invoke/MemberName",
        "java/lang/invoke/MethodHandle",  # the function of a stand-in
        "java/lang/invoke/VarHandle",  # its functions, by call site
        "java/lang/ref/Reference",  # its referent, during a collection
        "sun/security/provider/DigestBase",  # a hashlib object
    )
)

# Loaded at start-up, where the library has them, so that the order of loading is the same in every run.
PRELOADED_CLASSES = (
    # The bytecode of an intrinsic needs these, and machine code runs that bytecode.
    "java/lang/Byte", "java/lang/Long", "java/lang/StringUTF16", "java/lang/StringConcatHelper",
    "java/lang/reflect/Array", "jdk/internal/util/DecimalDigits",
    # The library's first threads would race for these.
    "java/lang/VirtualThread", "java/lang/ref/PhantomReference", "jdk/internal/ref/Cleaner",
)  # fmt: skip

# Natives look for these on the stack and read their parameters, so they stay in tier 1.
METHODS_WHOSE_VARIABLES_ARE_READ = frozenset(
    (
        ("java/lang/Thread", "runWith"),
        ("java/lang/ScopedValue$Carrier", "runWith"),
        ("java/security/AccessController", "executePrivileged"),
    )
)
CLASS_WITH_CHANGING_FINALS = "java/lang/System"  # in, out and err

HIDDEN_METHOD = "Ljdk/internal/vm/annotation/Hidden;"
CALLER_SENSITIVE = "Ljdk/internal/reflect/CallerSensitive;"
SIGNATURE_POLYMORPHIC_CLASSES = ("java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle")


class Release:
    """Each difference between the class libraries has a name here; no other code compares version numbers."""

    def __init__(self, feature: int) -> None:
        self.feature = feature
        self.max_class_version = feature + 44
        self.source_launcher = "com.sun.tools.javac.launcher." + ("SourceLauncher" if feature >= 25 else "Main")
        self.mirror_holds_modifiers = feature >= 25
        self.thread_has_field_holder = feature >= 21
        self.missing_field_message_is_detailed = feature >= 21
        self.wrong_name_message_starts_with_request = feature >= 21
        self.heap_errors_with_stack_trace = 4 if feature >= 21 else 2  # HotSpot makes so many in advance
        self.launcher_refuses_disabling_files = feature < 21
        self.launcher_retires_old_spellings = feature >= 25
        self.dumps_threads_to_files = feature >= 21
        self.commands_name_permissions = feature < 25
        self.warns_of_dynamic_agents = feature >= 21
        self.argument_count_message_is_detailed = feature >= 21
        self.stack_walk_counts_frames = feature >= 25  # and its frames hold no MemberName
        self.sealed_message_is_detailed = feature >= 25
        self.bootstrap_linkers_take_pool_index = feature < 21
        self.lambda_classes_are_numbered = feature < 21
        self.monitors_use_a_lock_stack = feature >= 25
        self.lambda_bridges_are_flagged = feature >= 25
        self.exec_failure_names_its_step = feature >= 25
        self.thread_groups_are_held_weakly = feature >= 21
        self.waiting_counts_as_contention = feature < 25  # to a debugger
        self.jni_version = (24 if feature >= 24 else 21 if feature >= 21 else 10) << 16
        self.native_lookup_checks_access = feature >= 24
        self.any_default_method_causes_overpasses = feature >= 25
