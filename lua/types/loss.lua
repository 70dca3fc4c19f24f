---@meta

loss = {}
