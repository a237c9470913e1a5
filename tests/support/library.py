"""libroomd, called through its shared library."""
import ctypes
from ctypes import byref, c_bool, c_char_p, c_double, c_void_p


class Pose(ctypes.Structure):
    _fields_ = [("located", c_bool), ("map", c_char_p), ("x", c_double), ("y", c_double),
                ("heading", c_double), ("covariance", c_double * 9), ("fix_age", c_double)]


class Recogniser:
    def __init__(self, library, model):
        self.library, self.seconds = ctypes.CDLL(library), 0
        self.error = ctypes.create_string_buffer(1024)
        self.library.roomd_new.restype = c_void_p
        self.handle = c_void_p(self.library.roomd_new(bytes(model), self.error))
        assert self.handle, self.error.value

    def call(self, name, *arguments):
        function = getattr(self.library, "roomd_" + name)
        function.restype = c_bool
        return function(self.handle, *arguments, self.error)

    def pose(self):
        self.library.roomd_get_pose(self.handle, byref(pose := Pose()))
        return pose

    def drive(self, rows):
        """The last pose."""
        for row in rows:
            self.seconds += 0.2
            if "odom_x" in row:
                assert self.call("set_odometry",
                                 *(c_double(row["odom_" + axis]) for axis in ("x", "y", "heading")))
            assert self.call("recognise_file", bytes(row["path"]), c_double(self.seconds),
                             ctypes.create_string_buffer(256)), self.error.value
        return self.pose()
