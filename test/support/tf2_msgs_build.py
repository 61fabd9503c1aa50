"""tf2_msgs has no wheel, so its one message is built from its definition, with the wheels' generators.

`python tf2_msgs_build.py FOLDER` leaves the Python package in FOLDER.
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
from rosidl_adapter.msg import convert_msg_to_idl
from rosidl_generator_c.cli import GenerateC
from rosidl_generator_py.cli import GeneratePython
from rosidl_generator_type_description.cli import HashTypeDescription
from rosidl_typesupport_fastrtps_c.cli import GenerateFastRTPSCTypesupport
from rosidl_typesupport_introspection_c.cli import GenerateIntrospectionCTypesupport

NAME, DEFINITION = "tf2_msgs", "geometry_msgs/TransformStamped[] transforms\n"
SUPPORTS = ("typesupport_fastrtps_c", "typesupport_introspection_c")
# In place of rosidl_typesupport_c's, which would look for a library of each kind of support.
DISPATCH = """
#include <string.h>
#include <rosidl_runtime_c/message_type_support_struct.h>
#define HANDLE(kind) rosidl_typesupport_##kind##__get_message_type_support_handle__tf2_msgs__msg__TFMessage
typedef rosidl_message_type_support_t Support;
const Support *HANDLE(fastrtps_c)(void), *HANDLE(introspection_c)(void);
static const Support *choose(const Support *own, const char *kind) {
  if (!strcmp(kind, "rosidl_typesupport_fastrtps_c")) return HANDLE(fastrtps_c)();
  return strcmp(kind, "rosidl_typesupport_introspection_c") ? NULL : HANDLE(introspection_c)();
}
const Support *HANDLE(c)(void) {
  static Support support;
  support = *HANDLE(fastrtps_c)();
  support.func = choose;
  return &support;
}
"""
LIBRARIES = [
    *(f"geometry_msgs__rosidl_{part}" for part in ("generator_c", "generator_py", *SUPPORTS)),
    *(f"{package}__rosidl_generator_c" for package in ("std_msgs", "builtin_interfaces")),
    *("rosidl_runtime_c", *(f"rosidl_{support}" for support in SUPPORTS), "fastcdr"),
]


def generate(out, prefix):
    (out / "msg").mkdir(parents=True)
    (out / "msg/TFMessage.msg").write_text(DEFINITION)
    convert_msg_to_idl(out, NAME, Path("msg/TFMessage.msg"), out / "msg")
    includes = [str(prefix / "share" / used) for used in ("geometry_msgs", "std_msgs", "builtin_interfaces")]
    arguments = NAME, [f"{out}:msg/TFMessage.idl"], includes, out
    GenerateC("c").generate(*arguments, HashTypeDescription("hash").generate_type_hashes(*arguments))
    GenerateFastRTPSCTypesupport("fastrtps").generate(*arguments)
    GenerateIntrospectionCTypesupport("introspection").generate(*arguments)
    (out / "dispatch.c").write_text(DISPATCH)
    GeneratePython("py", typesupport_implementations=["rosidl_typesupport_c"]).generate(*arguments)
    (out / "__init__.py").touch()


def compile_module(out, prefix):
    """All in one library."""
    headers = [out.parent, prefix / "include", *(prefix / "include").iterdir()]
    headers += [sysconfig.get_path("include"), np.get_include()]
    sources = [path for path in out.rglob("*.c*") if path.suffix in (".c", ".cpp")]
    command = ["cc", "-shared", "-fPIC", "-w"]
    command += [*(f"-I{folder}" for folder in headers), *sources, f"-L{prefix}/lib", "-lstdc++"]
    command += [*(f"-l{library}" for library in LIBRARIES), f"-Wl,-rpath,{prefix}/lib"]
    subprocess.run([*command, "-o", out / f"{NAME}_s__rosidl_typesupport_c.so"], check=True)


if __name__ == "__main__":
    os.environ["AMENT_PREFIX_PATH"] = sys.prefix
    for step in (generate, compile_module):
        step(Path(sys.argv[1]).resolve() / NAME, Path(sys.prefix))
