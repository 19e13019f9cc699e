// The slope of each segment. It is divided in 64 bits, so that no rise or run can overflow it.
kernel void slopes(global const int2 *segments, global long *out, int count) {
    int i = __builtin_amdgcn_workitem_id_x();
    if (i < count && segments[i].x != 0)
        out[i] = (long)segments[i].y / segments[i].x;
}
